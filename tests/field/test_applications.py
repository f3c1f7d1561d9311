"""Steps on real applications, judged by each application's own state."""

import pytest
from support.flows import FLOWS, prepare
from support.web import eventually


@pytest.mark.parametrize("flow", FLOWS, ids=str)
def test_a_flow_leaves_the_state_that_it_describes(started, steps, page, flow):
    application = started(flow.application)
    prepare(flow.application, application, page)
    page.goto(application.url + flow.path)
    steps(flow.task)
    eventually(lambda: flow.state(application) == flow.wanted)
    assert flow.state(application) == flow.wanted
