/** The look of the handle between two resizable panels. */
export const SEPARATOR = 'w-px bg-line data-[separator=active]:bg-busy data-[separator=hover]:bg-muted';
