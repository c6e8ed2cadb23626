global class TimeZone {
    String id;

    global static TimeZone getTimeZone(String id) {
        TimeZone zone = new TimeZone();
        zone.id = knownId(id);
        return zone;
    }

    global String getID() {
        return id;
    }

    global Integer getOffset(Datetime moment) {
        return offsetAt(id, moment);
    }

    global String getDisplayName() {
        Datetime now = Datetime.now();
        return '(GMT' + now.format('XXX', id).replace('Z', '+00:00') + ') ' + nameAt(id, now) + ' (' + id + ')';
    }

    global override String toString() {
        return id;
    }

    global override Boolean equals(Object other) {
        return other instanceof TimeZone && id == ((TimeZone) other).id;
    }

    global override Integer hashCode() {
        return id.hashCode();
    }
}
