"""Getting a page: finding and starting a browser, attaching to one, or renting one."""
