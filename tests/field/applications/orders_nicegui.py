"""An order form on NiceGUI, whose front end is Quasar. It writes what it has saved to the file that it is given."""

import json
import sys
from pathlib import Path

from nicegui import ui

CITIES = ["Bern", "Berlin", "New York", "York"]


@ui.page("/")
def order():
    def save(**more):
        Path(sys.argv[2]).write_text(json.dumps({name: field.value for name, field in fields.items()} | more))
        ui.notify(f"Saved {fields['quantity'].value:g} for {fields['name'].value or 'nobody'}")

    with ui.tabs() as tabs:
        form, people = ui.tab("Order"), ui.tab("People")
    with ui.tab_panels(tabs, value=form).classes("w-full"):
        with ui.tab_panel(form), ui.grid(columns=2).classes("w-2/3"):
            fields = {
                "name": ui.input("Name"),
                "quantity": ui.number("Quantity", value=1),
                "price": ui.input("Price").props('mask="#.##" reverse-fill-mask'),
                "phone": ui.input("Phone").props('mask="(###) ###-####"'),
                "city": ui.select(CITIES, label="City"),
                "part": ui.select([f"Part {n}" for n in range(1, 301)], label="Part", with_input=True),
                "stops": ui.select(CITIES, label="Stops", multiple=True).props("use-chips"),
                "notes": ui.textarea("Notes"),
                "gift": ui.checkbox("Gift wrap"),
                "express": ui.switch("Express"),
            }
            for name, make in (
                ("size", lambda: ui.radio(["Small", "Large"])),
                ("heat", lambda: ui.slider(min=0, max=99)),
            ):
                with ui.column():
                    ui.label(name.title())
                    fields[name] = make()
        with ui.tab_panel(people):
            table = ui.table(
                rows=[{"name": name} for name in ("Ann", "Mary Ann")], row_key="name", selection="multiple"
            )
    with ui.dialog() as dialog, ui.card():
        ui.label("Cancel this order?")
        ui.button("Yes", on_click=lambda: (save(cancelled=True), dialog.close()))
    with ui.row():
        ui.button("Save", icon="save", on_click=lambda: save(people=[row["name"] for row in table.selected]))
        with ui.button("More"), ui.menu():
            ui.menu_item("Cancel order", dialog.open)


ui.run(host="127.0.0.1", port=int(sys.argv[1]), reload=False, show=False)
