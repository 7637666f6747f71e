// The real console compiles in a list of models. Here they all come from API discovery.
export {};
