import { createApp, reactive } from 'vue/dist/vue.esm-bundler.js';
import { createVuetify } from 'vuetify';
import * as components from 'vuetify/components';
import { aliases, mdi } from 'vuetify/iconsets/mdi-svg';
import 'vuetify/styles';
import { CITIES, MANY, held, root, save } from '../harness.js';

createApp({
  setup: () => ({ held: reactive(held), CITIES, MANY, save }),
  template: `<v-app><div style="width:500px">
    <v-text-field label="Name" v-model="held.Name" clearable />
    <v-select label="City" :items="CITIES" v-model="held.City" variant="outlined" />
    <v-select label="Stops" :items="CITIES" v-model="held.Stops" multiple chips />
    <v-select label="Part" :items="MANY" v-model="held.Part" />
    <v-autocomplete label="Spare" :items="MANY" v-model="held.Spare" />
    <v-combobox label="Tags" v-model="held.Tags" multiple chips />
    <v-slider label="Volume" v-model="held.Volume" :step="1" />
    <v-switch label="Active" v-model="held.Active" />
    <v-radio-group label="Size" v-model="held.Size"><v-radio label="Small" value="Small" /><v-radio label="Large" value="Large" /></v-radio-group>
    <v-otp-input v-model="held.code" length="4" />
    <v-btn @click="save">Save</v-btn>
  </div></v-app>`,
}).use(createVuetify({ components, theme: { defaultTheme: 'light' }, icons: { defaultSet: 'mdi', aliases, sets: { mdi } } })).mount(root);
