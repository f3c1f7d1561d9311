// react-select, React Aria, dnd-kit and React-Toastify.
import { DndContext, closestCenter } from '@dnd-kit/core';
import { SortableContext, arrayMove, useSortable } from '@dnd-kit/sortable';
import { CSS } from '@dnd-kit/utilities';
import React from 'react';
import * as Aria from 'react-aria-components';
import { createRoot } from 'react-dom/client';
import Select from 'react-select';
import AsyncSelect from 'react-select/async';
import { ToastContainer, toast } from 'react-toastify';
import { CITIES, held, keep, options, root, save } from '../harness.js';

const BOX = { padding: 8, border: '1px solid', background: '#fff', display: 'flex' };

function Fruit({ id }) {
  const { setNodeRef, attributes, listeners, transform, transition } = useSortable({ id });
  return <div ref={setNodeRef} {...attributes} {...listeners} style={{ ...BOX, transform: CSS.Transform.toString(transform), transition }}>{id}</div>;
}

function Page() {
  const [ids, setIds] = React.useState(['Apple', 'Banana', 'Cherry', 'Damson', 'Elder']);
  held.order = ids.join(' ');
  const find = text => new Promise(done => setTimeout(() => done(options(CITIES.filter(city => city.includes(text)))), 300));
  const entries = <Aria.Popover><Aria.ListBox style={{ ...BOX, display: 'block' }}>{CITIES.map(city => <Aria.ListBoxItem key={city} id={city}>{city}</Aria.ListBoxItem>)}</Aria.ListBox></Aria.Popover>;
  return <div style={{ width: 500, display: 'grid', gap: 6 }}>
    <label htmlFor="level">Level</label>
    <Select inputId="level" options={options(['Beginner', 'Expert', 'Expert plus'])} onChange={entry => keep('Level')(entry.value)} />
    <label>Stops</label>
    <Select isMulti options={options(CITIES)} onChange={chosen => keep('Stops')(chosen.map(entry => entry.value))} />
    <label>Origin<AsyncSelect loadOptions={find} onChange={entry => keep('Origin')(entry.value)} /></label>
    <Aria.Select onSelectionChange={keep('City')}><Aria.Label>City</Aria.Label><Aria.Button><Aria.SelectValue /></Aria.Button>{entries}</Aria.Select>
    <Aria.ComboBox onSelectionChange={keep('Port')}><Aria.Label>Port</Aria.Label><div><Aria.Input /><Aria.Button>▼</Aria.Button></div>{entries}</Aria.ComboBox>
    <Aria.DateField onChange={day => keep('Birthday')(day?.toString())}>
      <Aria.Label>Birthday</Aria.Label><Aria.DateInput style={BOX}>{segment => <Aria.DateSegment segment={segment} />}</Aria.DateInput>
    </Aria.DateField>
    <Aria.NumberField formatOptions={{ style: 'currency', currency: 'USD' }} onChange={keep('Budget')}><Aria.Label>Budget</Aria.Label><Aria.Input /></Aria.NumberField>
    <DndContext collisionDetection={closestCenter} onDragEnd={({ active, over }) => over && setIds(arrayMove(ids, ids.indexOf(active.id), ids.indexOf(over.id)))}>
      <SortableContext items={ids}><div>{ids.map(id => <Fruit key={id} id={id} />)}</div></SortableContext>
    </DndContext>
    <p><button onClick={save}>Save</button> <button onClick={() => { held.sent = true; toast.success('Message sent', { autoClose: 1000 }); }}>Send</button></p>
    <ToastContainer />
  </div>;
}
createRoot(root).render(<Page />);
