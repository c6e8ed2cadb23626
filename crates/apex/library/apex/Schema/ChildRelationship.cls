global class ChildRelationship {
    String relationshipName;
    SObjectField field;

    public ChildRelationship(String relationshipName, SObjectField field) {
        this.relationshipName = relationshipName;
        this.field = field;
    }

    global String getRelationshipName() {
        return relationshipName;
    }

    global SObjectField getField() {
        return field;
    }

    global SObjectType getChildSObject() {
        return field.getDescribe().getSObjectType();
    }

    global Boolean isCascadeDelete() {
        return field.getDescribe().isCascadeDelete();
    }

    global Boolean isDeprecatedAndHidden() {
        return false;
    }

    global Boolean equals(Object other) {
        return other instanceof ChildRelationship && ((ChildRelationship) other).field == field;
    }

    global Integer hashCode() {
        return field.hashCode();
    }
}
