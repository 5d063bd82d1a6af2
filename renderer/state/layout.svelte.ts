/** Which panes and layers are showing. */
export const layout = $state({ sidebar: true, inspector: true, jobs: false, palette: false });
