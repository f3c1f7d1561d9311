"""Steps on real widget libraries, judged by what each library reports."""

import pytest

from browser_agent import RunFailed

CODE = "def f(x):\n    return [x]\nprint(f(1))"
LETTER = "Hello\nWorld"
WORKS = {
    "antd": [
        ('type "Ada" into Name; set Price to 12.5; type "3" into Count', {"Name": "Ada", "Price": 12.5, "Count": 3}),
        ('choose "York" from City', {"City": "York"}),
        ('choose "Part 120" from Part; set Spare to "Part 25"', {"Part": "Part 120", "Spare": "Part 25"}),
        ('select "Bern" and "Oslo" from Stops; select "Bern" from Stops', {"Stops": ["Bern", "Oslo"]}),
        ('type "red" into Tags; press Enter; type "blue" into Tags; press Enter', {"Tags": ["red", "blue"]}),
        ('select "Bern" and "Oslo" from Stops; remove "Bern" from Stops', {"Stops": ["Oslo"]}),
        ('set Home town to "Ulm"', {"Home town": "Ulm"}),
        ('type "2025-03-15" into Day; set Due to "2027-05-02"', {"Day": "2025-03-15", "Due": "2027-05-02"}),
        ("set Volume to 65; turn on Active", {"Volume": 65, "Active": True}),
        ("choose Large from Size; tick Sugar; choose Board from View", {"Size": "Large", "Extras": ["Sugar"], "View": "Board"}),
        (f'type "{LETTER}" into Notes', {"Notes": LETTER}),
        ('click Find; wait for "Found it"; click 确定', {"found": True, "confirmed": True}),
        ('click Rename; type "New" into Name; click OK', {"renamed": "New"}),
        ("click File > New > Report", {"menu": "report"}),
        ("click More > Export CSV", {"menu": "csv"}),
        ("click the Closed tab; expand Advanced; tick Debug", {"tab": "Closed", "debug": True}),
        ('select the row with "Ann"; click Remove in the row with "Ann"; click OK', {"rows": ["Ann"], "removed": "Ann"}),
    ],
    "mui": [
        (f'type "Ada" into Name; type "{LETTER}" into Notes', {"Name": "Ada", "Notes": LETTER}),
        ('choose "York" from City; select "Bern" and "Oslo" from Stops', {"City": "York", "Stops": ["Bern", "Oslo"]}),
        ('set Origin to "Bern"; select "York" and "Oslo" from Visited', {"Origin": "Bern", "Visited": ["York", "Oslo"]}),
        ('type "red" into Tags; press Enter', {"Tags": ["red"]}),
        ('select "Bern" and "Oslo" from Stops; remove Oslo from Stops', {"Stops": ["Bern"]}),
        ('select "York" and "Oslo" from Visited; remove York from Visited', {"Visited": ["Oslo"]}),
        ('type "03/15/2026" into Deadline', {"Deadline": "2026-03-15"}),
        ('set Deadline to "2026-04-03"; set Start to "2026-03-04"', {"Deadline": "2026-04-03", "Start": "2026-03-04"}),
        ("set Volume to 65; turn on Active; tick Gift wrap", {"Volume": 65, "Active": True, "Gift wrap": True}),
        ("choose Large from Size; click Drafts; click Account > Profile", {"Size": "Large", "tab": "Drafts", "menu": "Profile"}),
        ("click Delete; click Delete", {"deleted": True}),
    ],
    "react": [
        ('set Level to "Expert"; select "Bern" and "York" from Stops', {"Level": "Expert", "Stops": ["Bern", "York"]}),
        ('select "Bern" and "York" from Stops; remove "Bern" from Stops', {"Stops": ["York"]}),
        ('choose "York" from Origin', {"Origin": "York"}),
        ('choose "Oslo" from City; choose "Bern" from Port', {"City": "Oslo", "Port": "Bern"}),
        ('set Birthday to "1990-12-03"; type "1234.5" into Budget', {"Birthday": "1990-12-03", "Budget": 1234.5}),
        ("drag Apple above Damson", {"order": "Banana Cherry Apple Damson Elder"}),
        ("drag Elder below Apple; drag Apple below Cherry", {"order": "Elder Banana Cherry Apple Damson"}),
        ('click Send; wait for "Message sent"', {"sent": True}),
    ],
    "vuetify": [
        ('type "Ada" into Name; choose "York" from City', {"Name": "Ada", "City": "York"}),
        ('select "Bern" and "Oslo" from Stops', {"Stops": ["Bern", "Oslo"]}),
        ('select "Bern" and "Oslo" from Stops; remove "Bern" from Stops', {"Stops": ["Oslo"]}),
        ('choose "Part 120" from Part; set Spare to "Part 250"', {"Part": "Part 120", "Spare": "Part 250"}),
        ('type "red" into Tags; press Enter', {"Tags": ["red"]}),
        ("set Volume to 65; turn on Active; choose Large from Size", {"Volume": 65, "Active": True, "Size": "Large"}),
    ],
    "plain": [
        ('choose "Ada" from Owner; select "Bern" and "York" from Stops', {"Owner": "Ada", "Stops": ["Bern", "York"]}),
        ('choose "York" from City; select "Bern" and "Oslo" from Visited', {"City": "York", "Visited": ["Bern", "Oslo"]}),
        ('set Port to "York"; select "Bern" and "Oslo" from Route', {"Port": "York", "Route": ["Bern", "Oslo"]}),
        ('type "red" into Tags; press Enter; type "blue" into Tags', {"Tags": ["red", "blue"]}),
        ('select "Bern" and "York" from Stops; remove Bern from Stops', {"Stops": ["York"]}),
        ('select "Bern" and "Oslo" from Visited; remove Oslo from Visited', {"Visited": ["Bern"]}),
        ('type "red,blue," into Tags; remove "red" from Tags', {"Tags": ["blue"]}),
        ('type "2025-03-15" into Arrival', {"Arrival": "2025-03-15"}),
        ('type "March 15, 2025" into Departure', {"Departure": "2025-03-15"}),
        ("set Volume to 333", {"Volume": 333}),
        ("drag Apple above Damson; drag Damson above Banana", {"order": "Damson Banana Cherry Apple"}),
    ],
    "editors": [
        ('type "x = 5" into Script; type "y = (1" into Query', {"Script": "x = 5", "Query": "y = (1"}),
        (f'type "{CODE}" into Script; type "{CODE}" into Query', {"Script": CODE, "Query": CODE}),
        (f'type "{LETTER}" into Description; type "{LETTER}" into Letter', {"Description": LETTER, "Letter": LETTER}),
        ("clear Script; clear Description", {"Script": "", "Description": ""}),
    ],
    "grid": [
        ('click Delete in the row with "Item 3"', {"deleted": ["Item 3"]}),
        ('click Delete in the row with "Item 130"; select the row with "Item 2"', {"deleted": ["Item 130"], "rows": ["Item 2"]}),
        ("click the last Delete button; click the first Delete button", {"deleted": ["Item 500", "Item 1"]}),
        ("click the 40th Delete button; click Delete in the second row", {"deleted": ["Item 40", "Item 2"]}),
        ('click Actions > Rename; type "Stock" into Title; click Save', {"Title": "Stock"}),
    ],
}  # fmt: skip
REFUSED = [
    ("antd", 'type "25" into Count', '"10"'),
    ("antd", 'type "1.5" into Count', '"2"'),
    ("antd", 'type "Part 25" into Spare', "lost the focus"),
    ("antd", 'choose "New" from City', '"New York"'),
    ("antd", 'select "Bern" and "Oslo" from City', "Bern"),
    ("antd", 'click Remove in the row with "Mary"', '"Mary Ann"'),
    ("antd", 'type "2025-02-31" into Day', "2025-02-31"),
    ("antd", 'select "New York" from Stops; remove "York" from Stops', 'no entry "York"'),
    ("mui", "set Volume to 62", "62"),
    ("mui", 'set Origin to "Ber"', "Ber"),
    ("react", 'set Level to "plus"', '"Expert plus"'),
    ("react", 'choose "Rome" from Origin', "Rome"),
    ("plain", 'choose "Ad" from Owner', '"Ada"'),
    ("plain", "set Volume to 600", "500"),
]


@pytest.mark.parametrize(
    ("library", "task", "wanted"),
    [pytest.param(name, *flow, id=f"{name}-{at}") for name, flows in WORKS.items() for at, flow in enumerate(flows)],
)
def test_what_a_step_sets_is_what_is_saved(widgets, steps, page, library, task, wanted):
    widgets(library)
    steps(f"{task}; click Save")
    saved = page.evaluate("window.saved")
    assert {name: saved.get(name) for name in wanted} == wanted


@pytest.mark.parametrize(("library", "task", "said"), REFUSED, ids=range(len(REFUSED)))
def test_what_cannot_be_set_is_never_saved(widgets, steps, page, library, task, said):
    widgets(library)
    with pytest.raises(RunFailed) as failure:
        steps(f"{task}; click Save")
    assert said in failure.value.result.reason
    assert page.evaluate("window.saved") is None
