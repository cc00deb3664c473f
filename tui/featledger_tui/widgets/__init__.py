"""Line API building blocks that know nothing about ledgers."""
