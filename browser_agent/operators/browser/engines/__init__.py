"""What Playwright's public API cannot do, behind one interface. All CDP is here."""
