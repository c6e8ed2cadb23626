global abstract class DynamicPickList {
    global DynamicPickList() {}

    global abstract DataRow getDefaultValue();
    global abstract DynamicPickListRows getValues();
}

global class DataRow {
    String label;
    Object value;
    Boolean selected;

    global DataRow(String label, Object value) {
        this(label, value, false);
    }

    global DataRow(String label, Object value, Boolean selected) {
        this.label = label;
        this.value = value;
        this.selected = selected;
    }

    global String getLabel() { return label; }
    global Object getValue() { return value; }
    global Boolean isSelected() { return selected; }
}

global class DynamicPickListRows {
    List<DataRow> rows = new List<DataRow>();
    Boolean hasAll = true;

    global DynamicPickListRows() {}

    global DynamicPickListRows(List<DataRow> rows) {
        addAllRows(rows);
    }

    global void addRow(DataRow row) { rows.add(row); }
    global void addAllRows(List<DataRow> more) { rows.addAll(more); }
    global DataRow get(Integer index) { return rows[index]; }
    global List<DataRow> getDataRows() { return rows; }
    global Integer size() { return rows.size(); }
    global Boolean containsAllRows() { return hasAll; }
    global void setContainsAllRows(Boolean hasAll) { this.hasAll = hasAll; }
}
