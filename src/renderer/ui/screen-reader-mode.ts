import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import { call } from '../host/connection.ts';
import { announce } from './toasts.tsx';

interface Mode {
  /** What the system says. */
  isDetected: boolean;
  /** What the person said, which wins. */
  isChosen?: boolean;
}

export const useScreenReaderMode = create<Mode>()(
  persist((): Mode => ({ isDetected: false }), { name: 'screen reader' }),
);

export const isOn = ({ isChosen, isDetected }: Mode): boolean => isChosen ?? isDetected;

export function toggleScreenReader(): void {
  const isChosen = !isOn(useScreenReaderMode.getState());
  useScreenReaderMode.setState({ isChosen });
  announce(`Screen reader mode is ${isChosen ? 'on' : 'off'}.`);
}

export function detectScreenReader(): void {
  const ask = async (): Promise<void> =>
    void useScreenReaderMode.setState({ isDetected: await call('desktop.hasScreenReader') });
  addEventListener('focus', ask);
  void ask();
}
