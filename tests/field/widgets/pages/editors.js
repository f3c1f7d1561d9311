// Monaco, CodeMirror, Quill, and TinyMCE in its frame.
import { python } from '@codemirror/lang-python';
import { EditorView, basicSetup } from 'codemirror';
import Quill from 'quill';
import 'quill/dist/quill.snow.css';
import { load, show } from '../harness.js';

show(`<div id=script style="height:100px;width:700px;border:1px solid"></div>
  <p><label>Query</label><div id=query style="width:700px;border:1px solid"></div>
  <p><label>Description</label><div style="width:700px"><div id=description style="height:80px"><p>Old words</div></div>
  <p><label for=letter>Letter</label><textarea id=letter>Dear all</textarea>`);
const query = new EditorView({ doc: 'old = 1', extensions: [basicSetup, python()], parent: window.query });
const quill = new Quill('#description', { theme: 'snow' });
load('/node_modules/tinymce/tinymce.min.js')
  .then(() => tinymce.init({ selector: '#letter', height: 220, width: 700, license_key: 'gpl', promotion: false }))
  .then(() => load('/node_modules/monaco-editor/min/vs/loader.js'))
  .then(() => {
    window.require.config({ paths: { vs: '/node_modules/monaco-editor/min/vs' } });
    window.require(['vs/editor/editor.main'], () => {
      const editor = monaco.editor.create(script, { value: 'old = 1\nolder = 2', language: 'python', ariaLabel: 'Script' });
      window.state = () => ({
        Script: editor.getValue(), Query: query.state.doc.toString(), Description: quill.getText().trimEnd(),
        Letter: tinymce.get('letter').getContent({ format: 'text' }),
      });
    });
  });
