global virtual class Location {
    global Double latitude, longitude;

    global static Location newInstance(Decimal latitude, Decimal longitude) {
        Location made = new Location();
        made.latitude = latitude;
        made.longitude = longitude;
        return made;
    }

    global static Double getDistance(Location first, Location second, String unit) {
        return first.getDistance(second, unit);
    }

    global Double getLatitude() { return latitude; }
    global Double getLongitude() { return longitude; }

    // Along a sphere of the Earth's mean radius.
    global Double getDistance(Location other, String unit) {
        if (unit != 'mi' && unit != 'km') {
            throw new TypeException('Invalid distance unit: ' + unit);
        }
        Double degree = Math.PI / 180;
        Double north = Math.sin((other.latitude - latitude) * degree / 2);
        Double east = Math.sin((other.longitude - longitude) * degree / 2);
        Double haversine = north * north + east * east * Math.cos(latitude * degree) * Math.cos(other.latitude * degree);
        return 2 * Math.asin(Math.sqrt(haversine)) * (unit == 'mi' ? 3958.761D : 6371.009D);
    }
}
