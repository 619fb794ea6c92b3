"""What labs share when their patterns are points, which are drawn in a plane."""
