// Draws the PNGs in resources/icons from the two SVGs there. It runs in Electron, for its canvas.
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { app, BrowserWindow } from 'electron';

const iconFile = (name) => new URL(`../resources/icons/${name}`, import.meta.url);
const fontFile = createRequire(import.meta.url).resolve(
  '@fontsource-variable/inter/files/inter-latin-wght-normal.woff2',
);

/** Runs in the page. Tray drawings are on a 32-unit grid. */
async function draw({ svg, size, plate, count, font }) {
  const canvas = Object.assign(document.createElement('canvas'), { width: size, height: size });
  const pen = canvas.getContext('2d');
  pen.scale(size / 32, size / 32);
  if (plate) {
    pen.fillStyle = plate;
    pen.roundRect(0, 0, 32, 32, 7);
    pen.fill();
  }
  if (count) {
    document.fonts.add(await new FontFace('Inter', `url(${font})`, { weight: '100 900' }).load());
    Object.assign(pen, {
      font: `800 ${count.length > 1 ? 21 : 27}px Inter`,
      fillStyle: '#15181d',
      textAlign: 'center',
    });
    pen.fillText(count, 16, 16 + pen.measureText('1').actualBoundingBoxAscent / 2);
  } else {
    const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg)}` });
    await image.decode();
    const margin = plate ? 2 : 0;
    pen.drawImage(image, margin, margin, 32 - 2 * margin, 32 - 2 * margin);
  }
  return canvas.toDataURL().split(',')[1];
}

app.whenReady().then(async () => {
  const mark = readFileSync(iconFile('tray.svg'), 'utf8');
  const font = `data:font/woff2;base64,${readFileSync(fontFile, 'base64')}`;
  const drawings = {
    'app.png': { svg: readFileSync(iconFile('app.svg'), 'utf8'), size: 512 },
    // macOS tints a template image itself and writes the count beside it.
    'trayTemplate.png': { svg: mark, size: 18 },
    'trayTemplate@2x.png': { svg: mark, size: 36 },
    // Elsewhere a panel may be light or dark, so the icon has a plate; a corner badge would be too small to read.
    'tray.png': { svg: mark.replace('#000', '#e9ebef'), size: 64, plate: '#2b313c' },
    'tray-many.png': { count: '9+', size: 64, plate: '#f5b33f', font },
  };
  for (let count = 1; count <= 9; count++) {
    drawings[`tray-${count}.png`] = { ...drawings['tray-many.png'], count: String(count) };
  }
  const { webContents } = new BrowserWindow({ show: false });
  await webContents.loadURL('about:blank');
  for (const [name, drawing] of Object.entries(drawings)) {
    writeFileSync(
      iconFile(name),
      await webContents.executeJavaScript(`(${draw})(${JSON.stringify(drawing)})`),
      'base64',
    );
  }
  app.quit();
});
