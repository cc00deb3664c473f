"""The prove screen: every claim without proof, sorted by what its tests show."""
