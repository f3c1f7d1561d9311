import { AutoComplete, Button, Checkbox, Collapse, DatePicker, Dropdown, Form, Input, InputNumber, Menu, Modal, Popconfirm, Radio, Segmented, Select, Slider, Switch, Table, Tabs, message } from 'antd';
import { SearchOutlined } from '@ant-design/icons';
import React from 'react';
import { createRoot } from 'react-dom/client';
import { CITIES, MANY, held, keep, options, root, save } from '../harness.js';

function Page() {
  const [open, setOpen] = React.useState(false);
  const people = ['Ann', 'Mary Ann', 'Bob'].map(name => ({ key: name, name }));
  const remove = row => <Popconfirm title="Sure?" onConfirm={() => keep('removed')(row.name)}><a>Remove</a></Popconfirm>;
  const field = (label, control, more) => <Form.Item label={label} name={label} {...more}>{control}</Form.Item>;
  const changed = values => Object.entries(values).forEach(([name, value]) => { held[name] = value?.format?.('YYYY-MM-DD') ?? value; });
  return <>
    <Menu mode="horizontal" onClick={({ key }) => keep('menu')(key)} items={[
      { key: 'home', label: 'Home' },
      { key: 'file', label: 'File', children: [{ key: 'new', label: 'New', children: [{ key: 'report', label: 'Report' }] }] },
    ]} />
    <Form labelCol={{ span: 6 }} style={{ width: 600 }} onValuesChange={changed}>
      {field('Name', <Input allowClear />, { required: true })}
      {field('Price', <InputNumber precision={2} />)}
      {field('Count', <InputNumber precision={0} max={10} />)}
      {field('City', <Select options={options(CITIES)} />)}
      {field('Part', <Select options={options(MANY)} />)}
      {field('Spare', <Select showSearch options={options(MANY)} />)}
      {field('Stops', <Select mode="multiple" options={options(CITIES)} />)}
      {field('Tags', <Select mode="tags" />)}
      {field('Home town', <AutoComplete filterOption options={options(CITIES)} />)}
      {field('Day', <DatePicker />)}
      {field('Due', <DatePicker inputReadOnly />)}
      {field('Volume', <Slider />)}
      {field('Active', <Switch />)}
      {field('Size', <Radio.Group options={['Small', 'Large']} />)}
      {field('Extras', <Checkbox.Group options={['Milk', 'Sugar']} />)}
      {field('View', <Segmented options={['List', 'Board']} />)}
      {field('Notes', <Input.TextArea />)}
    </Form>
    <Button type="primary" onClick={save}>Save</Button>
    <Button icon={<SearchOutlined />} onClick={() => { held.found = true; message.success('Found it', 1); }}>Find</Button>
    <Button onClick={() => keep('confirmed')(true)}>确定</Button>
    <Button onClick={() => setOpen(true)}>Rename</Button>
    <Dropdown menu={{ items: [{ key: 'csv', label: 'Export CSV' }], onClick: ({ key }) => keep('menu')(key) }}><Button>More</Button></Dropdown>
    <Modal open={open} title="Rename" onOk={() => setOpen(false)} onCancel={() => setOpen(false)}>
      <label>Name <Input onChange={event => keep('renamed')(event.target.value)} /></label>
    </Modal>
    <Tabs onChange={keep('tab')} items={['Open', 'Closed'].map(label => ({ key: label, label }))} />
    <Collapse items={[{ key: 1, label: 'Advanced', children: <Checkbox onChange={() => keep('debug')(true)}>Debug</Checkbox> }]} />
    <Table dataSource={people} rowSelection={{ onChange: keep('rows') }}
      columns={[{ title: 'Person', dataIndex: 'name' }, { title: 'Action', render: (_, row) => remove(row) }]} />
  </>;
}
createRoot(root).render(<Page />);
