"""Write an elliptical sentence out in full."""
