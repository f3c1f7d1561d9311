"""What acts on a screen. `factory` turns settings into one."""
