global class PicklistEntry {
    String value;
    String label;
    Boolean defaultValue;
    Boolean active = true;

    public PicklistEntry(String value, String label, Boolean defaultValue) {
        this.value = value;
        this.label = label;
        this.defaultValue = defaultValue;
    }

    global String getValue() {
        return value;
    }

    global String getLabel() {
        return label;
    }

    global Boolean isActive() {
        return active;
    }

    global Boolean isDefaultValue() {
        return defaultValue;
    }
}
