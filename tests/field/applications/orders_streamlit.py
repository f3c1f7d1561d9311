"""An order form on Streamlit, whose front end is React. It writes what it has saved to the file that it is given."""

import datetime
import json
import sys
from pathlib import Path

import streamlit as st

CITIES = ["Bern", "Berlin", "New York", "York"]

fields = {"region": st.sidebar.radio("Region", ["North", "South"])}
order, notes = st.tabs(["Order", "Remarks"])
with order:
    fields["name"] = st.text_input("Name")
    fields["quantity"] = st.number_input("Quantity", value=1)
    fields["price"] = st.number_input("Price", value=1.0)
    fields["city"] = st.selectbox("City", CITIES)
    fields["part"] = st.selectbox("Part", [f"Part {n}" for n in range(1, 301)], index=None)
    fields["stops"] = st.multiselect("Stops", CITIES)
    fields["day"] = str(st.date_input("Day", datetime.date(2025, 1, 2)))
    fields["heat"] = st.slider("Heat", 0, 100, 10)
    fields["gift"] = st.checkbox("Gift wrap")
    with st.expander("Advanced"):
        fields["express"] = st.toggle("Express")
with notes:
    fields["notes"] = st.text_area("Notes")
if st.button("Save"):
    Path(sys.argv[1]).write_text(json.dumps(fields))
    st.success(f"Saved {fields['quantity']} for {fields['name'] or 'nobody'}")
