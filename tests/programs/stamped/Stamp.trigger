trigger Stamp on Account (before insert) {
    for (Account fresh : Trigger.new) {
        fresh.Description = 'For ' + fresh.Name;
    }
}
