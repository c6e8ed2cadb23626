trigger Stamp on Account (before insert) {
    for (Account each : Trigger.new) {
        each.Site = each.Name.toUpperCase();
    }
}
