import { Autocomplete, Badge, Button, Checkbox, Dialog, DialogActions, DialogTitle, FormControlLabel, FormLabel, Menu, MenuItem, Radio, RadioGroup, Slider, Stack, Switch, Tab, Tabs, TextField, Typography } from '@mui/material';
import { DatePicker, LocalizationProvider } from '@mui/x-date-pickers';
import { AdapterDayjs } from '@mui/x-date-pickers/AdapterDayjs';
import dayjs from 'dayjs';
import React from 'react';
import { createRoot } from 'react-dom/client';
import { CITIES, keep, root, save } from '../harness.js';

function Page() {
  const [asking, ask] = React.useState(false);
  const [anchor, setAnchor] = React.useState(null);
  const [tab, setTab] = React.useState('Inbox');
  const typed = name => event => keep(name)(event.target.value);
  const second = name => (_, value) => keep(name)(value);
  const day = name => value => keep(name)(value?.format('YYYY-MM-DD'));
  const cities = CITIES.map(city => <MenuItem key={city} value={city}>{city}</MenuItem>);
  const search = (label, more) => <Autocomplete options={CITIES} onChange={second(label)} renderInput={given => <TextField {...given} label={label} />} {...more} />;
  return <LocalizationProvider dateAdapter={AdapterDayjs}><Stack spacing={2} width={500}>
    <Tabs value={tab} onChange={(_, value) => { setTab(value); keep('tab')(value); }}>
      <Tab value="Inbox" label="Inbox" /><Tab value="Drafts" label={<Badge badgeContent={4} color="primary">Drafts</Badge>} />
    </Tabs>
    <TextField label="Name" required defaultValue="Old" onChange={typed('Name')} />
    <TextField label="Notes" multiline variant="filled" onChange={typed('Notes')} />
    <TextField select label="City" defaultValue="Oslo" onChange={typed('City')}>{cities}</TextField>
    <TextField select label="Stops" variant="standard" defaultValue={[]} SelectProps={{ multiple: true }} onChange={typed('Stops')}>{cities}</TextField>
    {search('Origin')}{search('Visited', { multiple: true })}{search('Tags', { multiple: true, freeSolo: true })}
    <DatePicker label="Deadline" defaultValue={dayjs('2025-01-02')} onChange={day('Deadline')} />
    <DatePicker label="Start" enableAccessibleFieldDOMStructure onChange={day('Start')} />
    <div><Typography>Volume</Typography><Slider defaultValue={30} step={5} onChangeCommitted={second('Volume')} /></div>
    <FormControlLabel label="Active" control={<Switch onChange={second('Active')} />} />
    <FormControlLabel label="Gift wrap" control={<Checkbox onChange={second('Gift wrap')} />} />
    <FormLabel id="size">Size</FormLabel>
    <RadioGroup row aria-labelledby="size" onChange={second('Size')}>
      {['Small', 'Large'].map(size => <FormControlLabel key={size} value={size} label={size} control={<Radio />} />)}
    </RadioGroup>
    <div><Button onClick={save}>Save</Button><Button onClick={() => ask(true)}>Delete</Button><Button onClick={event => setAnchor(event.target)}>Account</Button></div>
    <Menu open={!!anchor} anchorEl={anchor}><MenuItem onClick={() => { keep('menu')('Profile'); setAnchor(null); }}>Profile</MenuItem></Menu>
    <Dialog open={asking}><DialogTitle>Delete</DialogTitle><DialogActions>
      <Button onClick={() => ask(false)}>Cancel</Button><Button onClick={() => { keep('deleted')(true); ask(false); }}>Delete</Button>
    </DialogActions></Dialog>
  </Stack></LocalizationProvider>;
}
createRoot(root).render(<Page />);
