@echo off
rem The belay command of the packaged app. It runs on the app's own Electron, so it needs no Node.
setlocal
set ELECTRON_RUN_AS_NODE=1
"%~dp0..\..\Belay.exe" "%~dp0..\app.asar\out\main\belay.cjs" %*
