"""The parts of the screen: each draws one part of the snapshot."""
