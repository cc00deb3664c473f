"""`init`: what a project lacks, as a plan that is shown before it is applied."""
