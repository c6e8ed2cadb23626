global class DmlException extends Exception {
    List<Database.DmlRow> rows;
    List<Integer> failed = new List<Integer>();

    public static DmlException of(Database.DmlAction action, List<Database.DmlRow> rows, List<Integer> failed) {
        Database.DmlRow first = rows[failed[0]];
        Database.Error cause = first.errors[0];
        DmlException made = new DmlException(
            action + ' failed. First exception on row ' + failed[0] + (first.key == null ? '' : ' with id ' + first.key) +
            '; first error: ' + cause.statusCode + ', ' + cause.message + ': [' + String.join(cause.fields, ', ') + ']'
        );
        made.rows = rows;
        made.failed = failed;
        return made;
    }

    global override Integer getNumDml() {
        return failed.size();
    }

    global override Integer getDmlIndex(Integer place) {
        return failed[place];
    }

    global override String getDmlId(Integer place) {
        return rows[failed[place]].key;
    }

    global override String getDmlMessage(Integer place) {
        return rows[failed[place]].errors[0].message;
    }

    global override StatusCode getDmlType(Integer place) {
        return rows[failed[place]].errors[0].statusCode;
    }

    global override String getDmlStatusCode(Integer place) {
        return getDmlType(place).name();
    }

    global override List<String> getDmlFieldNames(Integer place) {
        return rows[failed[place]].errors[0].fields;
    }

    global override List<SObjectField> getDmlFields(Integer place) {
        Map<String, SObjectField> all = rows[failed[place]].given.getSObjectType().getDescribe().fields.getMap();
        List<SObjectField> fields = new List<SObjectField>();
        for (String name : getDmlFieldNames(place)) {
            fields.add(all.get(name));
        }
        return fields;
    }
}
