// The report of a transfer.

document.title = `${target.name}: satl report`;
addAnswer();
addMaps();
addMatch();
addMarkers();
addQuality();
addSelfCheck();
addMethods();
