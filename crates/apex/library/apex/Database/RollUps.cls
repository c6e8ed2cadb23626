public class RollUps {
    // Saves each parent whose roll-ups have changed. If one is refused, so are its children.
    public static void refresh(List<SObject> parents, List<Saving.Row> children) {
        List<Saving.Row> rows = new List<Saving.Row>();
        for (SObject parent : parents) {
            SObject changes = Store.shared.changedSummaries(parent);
            if (changes != null) {
                rows.add(new Saving.Row('Update', changes));
            }
        }
        Saving.follow(rows);
        Map<String, List<Error>> refusals = new Map<String, List<Error>>();
        for (Saving.Row parent : rows) {
            if (!parent.errors.isEmpty()) {
                refusals.put(parent.key, parent.errors);
            }
        }
        if (!refusals.isEmpty()) {
            blame(children, refusals);
        }
    }

    static void blame(List<Saving.Row> children, Map<String, List<Error>> refusals) {
        Boolean isPlaced = false;
        for (Saving.Row child : children) {
            for (SObject version : new List<SObject>{ child.staged, child.old }) {
                for (Object value : version?.getPopulatedFieldsAsMap().values() ?? new List<Object>()) {
                    if (value instanceof String && refusals.containsKey((String) value) && child.errors.isEmpty()) {
                        child.errors.addAll(refusals.get((String) value));
                        isPlaced = true;
                    }
                }
            }
        }
        // Otherwise the parent is that of a row which a deletion took along.
        for (Saving.Row child : isPlaced ? new List<Saving.Row>() : children) {
            child.errors.addAll(refusals.values()[0]);
        }
    }
}
