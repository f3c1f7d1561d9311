"""One file for each kind of control, which sets it and says what it must then hold."""
