public class RollUps {
    // Saves each parent whose roll-ups have changed. If one is refused, so are its children.
    public static void refresh(List<SObject> parents, List<DmlRow> children) {
        List<DmlRow> rows = new List<DmlRow>();
        for (SObject parent : parents) {
            SObject changes = Store.shared.changedSummaries(parent);
            if (changes != null) {
                rows.add(new DmlRow(DmlAction.Update, changes));
            }
        }
        DmlStatement.saveAsPlatform(rows);
        Map<String, List<Error>> refusals = new Map<String, List<Error>>();
        for (DmlRow parent : rows) {
            if (!parent.errors.isEmpty()) {
                refusals.put(parent.key, parent.errors);
            }
        }
        if (!refusals.isEmpty()) {
            blame(children, refusals);
        }
    }

    static void blame(List<DmlRow> children, Map<String, List<Error>> refusals) {
        Boolean isAttributed = false;
        for (DmlRow child : children) {
            for (SObject version : new List<SObject>{ child.staged, child.old }) {
                for (Object value : version?.getPopulatedFieldsAsMap().values() ?? new List<Object>()) {
                    if (value instanceof String && refusals.containsKey((String) value) && child.errors.isEmpty()) {
                        child.errors.addAll(refusals.get((String) value));
                        isAttributed = true;
                    }
                }
            }
        }
        // Otherwise the parent is that of a row which a deletion took along.
        for (DmlRow child : isAttributed ? new List<DmlRow>() : children) {
            child.errors.addAll(refusals.values()[0]);
        }
    }
}
