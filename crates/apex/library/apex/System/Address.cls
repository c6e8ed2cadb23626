global class Address extends Location {
    global String city, country, countryCode, geocodeAccuracy, postalCode, state, stateCode, street;

    global Address() {}

    global String getCity() { return city; }
    global String getCountry() { return country; }
    global String getCountryCode() { return countryCode; }
    global String getGeocodeAccuracy() { return geocodeAccuracy; }
    global String getPostalCode() { return postalCode; }
    global String getState() { return state; }
    global String getStateCode() { return stateCode; }
    global String getStreet() { return street; }
}
