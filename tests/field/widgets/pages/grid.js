// AG Grid, with 500 rows and a pinned column, and Bootstrap's menu and modal.
import { createGrid } from 'ag-grid-community';
import 'ag-grid-community/styles/ag-grid.css';
import 'ag-grid-community/styles/ag-theme-quartz.css';
import 'bootstrap';
import 'bootstrap/dist/css/bootstrap.css';
import { held, keep, show } from '../harness.js';

show(`<div class=dropdown><button class="btn btn-secondary dropdown-toggle" data-bs-toggle=dropdown>Actions</button>
  <ul class=dropdown-menu><li><a class=dropdown-item href=# data-bs-toggle=modal data-bs-target=#modal>Rename…</a></ul></div>
  <div class="modal fade" id=modal tabindex=-1><div class=modal-dialog><div class=modal-content><h5 class=modal-header>Rename</h5>
  <div class="modal-body form-floating"><input id=title class=form-control placeholder=x><label for=title>Title</label></div>
  <div class=modal-footer><button class="btn btn-primary" data-bs-dismiss=modal>Save</button></div></div></div></div>
  <div id=box class=ag-theme-quartz style="height:500px;width:900px"></div>`);
title.onchange = () => keep('Title')(title.value);
const rise = Number(new URLSearchParams(location.search).get('rise'));
held.deleted = [];
const grid = createGrid(box, {
  rowData: Array.from({ length: 500 }, (_, index) => ({ name: `Item ${index + 1}`, price: 100 + index + rise })),
  rowSelection: { mode: 'multiRow' },
  onSelectionChanged: () => keep('rows')(grid.getSelectedRows().map(row => row.name)),
  columnDefs: [{ field: 'name', pinned: 'left' }, { field: 'price' }, {
    headerName: 'Action',
    cellRenderer: ({ data }) => Object.assign(document.createElement('button'), {
      textContent: 'Delete',
      onclick() {
        held.deleted.push(data.name);
        grid.applyTransaction({ remove: [data] });
      },
    }),
  }],
});
