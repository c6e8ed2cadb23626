global class SelectOption implements Comparable {
    String value, label;
    Boolean disabled, escapeItem = true;

    global SelectOption(String value, String label) {
        this(value, label, false);
    }

    global SelectOption(String value, String label, Boolean disabled) {
        this.value = value;
        this.label = label;
        this.disabled = disabled;
    }

    global String getValue() { return value; }
    global void setValue(String value) { this.value = value; }
    global String getLabel() { return label; }
    global void setLabel(String label) { this.label = label; }
    global Boolean getDisabled() { return disabled; }
    global void setDisabled(Boolean disabled) { this.disabled = disabled; }
    global Boolean getEscapeItem() { return escapeItem; }
    global void setEscapeItem(Boolean escapeItem) { this.escapeItem = escapeItem; }

    public Integer compareTo(Object other) {
        SelectOption that = (SelectOption) other;
        return value.equals(that.value) ? label.compareTo(that.label) : value.compareTo(that.value);
    }

    global override Boolean equals(Object other) {
        return other instanceof SelectOption && toString().equals(other.toString());
    }

    global override Integer hashCode() {
        return toString().hashCode();
    }

    global override String toString() {
        return 'System.SelectOption[value="' + value + '", label="' + label + '", disabled="' + disabled + '"]';
    }
}
