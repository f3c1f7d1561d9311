"""Looking at a page: frames, elements, geometry, screenshots and text."""
