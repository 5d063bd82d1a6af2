# `npm run dist` lays out a staging folder and runs electron-builder on it. Paths here are relative to that folder:
# `app` is the bundled window, and `boxwood` is this package with its engine. Each platform must be built on itself.
appId: org.boxwood.Boxwood
productName: Boxwood
copyright: Copyright (c) The Boxwood contributors
artifactName: boxwood-${version}-${os}-${arch}.${ext}
icon: app/icon.png
directories:
  app: app
  output: built
asar: false
electronLanguages: [en-US, en]
publish: null
extraResources:
  - from: boxwood
    to: boxwood
  # electron-builder passes over a node_modules folder unless it is named.
  - from: boxwood/node_modules
    to: boxwood/node_modules
  - THIRD-PARTY-NOTICES.txt

# The system's tar and dpkg-deb make the archives, because electron-builder's own targets download their tools.
linux:
  target: dir
  # `boxwood` is the command line, which opens the window when it is given no command.
  executableName: boxwood-window
  category: Science
  extraFiles:
    - from: command
      to: boxwood

# Unverified: never built.
mac:
  target: dmg
  category: public.app-category.developer-tools
  darkModeSupport: true
  # Renaming Electron breaks its signature, which Apple silicon insists on. "-" signs without a certificate.
  identity: '-'
  # The hardened runtime would refuse the addons, and those that set-up installs later.
  hardenedRuntime: false
  extraFiles:
    - from: command
      to: Resources/bin/boxwood

# Unverified, and not yet usable: the engine's addons need POSIX calls, so `npm run dist` refuses Windows.
win:
  target: nsis
  executableName: boxwood-window
nsis:
  oneClick: false
  allowToChangeInstallationDirectory: true
