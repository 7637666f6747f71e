import { useState } from 'react';

let serial = 0;

/** React has its own only from version 18, and consoles before 4.22 run 17. */
export const useId = (): string => useState(() => `guest-drain-${++serial}`)[0];
