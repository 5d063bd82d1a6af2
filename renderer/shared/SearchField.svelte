<!-- @component The view's search field, which Mod+F reaches. -->
<script lang="ts">
  import { offerCommands } from '../state/commands.svelte.ts';

  let {
    label,
    placeholder = label,
    value = $bindable(),
  }: { label: string; placeholder?: string; value: string } = $props();

  let input: HTMLInputElement;
  offerCommands(() => [{ id: 'find', title: label, menu: 'Edit', shortcut: 'Mod+F', run: () => input.select() }]);
</script>

<input class="grow" type="search" aria-label={label} {placeholder} bind:this={input} bind:value />
