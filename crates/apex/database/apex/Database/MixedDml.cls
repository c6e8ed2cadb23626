// One transaction may not change both data and the objects that decide who sees data. System.runAs lifts the rule.
public class MixedDml {
    static final Set<String> SETUP_OBJECTS = new Set<String>{
        'AuthSession', 'ContentWorkspace', 'FieldPermissions', 'ForecastingShare', 'Group', 'GroupMember', 'ObjectPermissions',
        'ObjectTerritory2AssignmentRule', 'ObjectTerritory2AssignmentRuleItem', 'PermissionSet', 'PermissionSetAssignment',
        'QueueSobject', 'RuleTerritory2Association', 'SetupEntityAccess', 'Territory', 'Territory2', 'Territory2Model', 'User',
        'UserRole', 'UserTerritory', 'UserTerritory2Association', 'PermissionSetGroup', 'PermissionSetGroupComponent'
    };
    static final List<String> GUARDED_USER_FIELDS = new List<String>{
        'UserRoleId', 'IsActive', 'ForecastEnabled', 'IsPortalEnabled', 'Username', 'ProfileId'
    };

    public static MixedDml changed = new MixedDml();

    // The first object of each sort that the transaction changed.
    SObjectType firstSetup;
    SObjectType firstData;

    public static void check(SObjectType kind, List<DmlRow> batch) {
        if (batch.isEmpty() || !RunAs.users.isEmpty()) {
            return;
        }
        Boolean isSetup = SETUP_OBJECTS.contains(String.valueOf(kind));
        SObjectType other = isSetup ? changed.firstData : changed.firstSetup;
        for (DmlRow each : batch) {
            if (isSetup && isExempt(each)) {
                continue;
            } else if (other != null) {
                String rule = 'DML operation on setup object is not permitted after you have updated a non-setup object (or vice versa): ';
                each.refuse(StatusCode.MIXED_DML_OPERATION, rule + kind + ', original object: ' + other);
            } else if (isSetup) {
                changed.firstSetup = changed.firstSetup ?? kind;
            } else {
                changed.firstData = changed.firstData ?? kind;
                return;
            }
        }
    }

    static Boolean isExempt(DmlRow each) {
        if (each.given instanceof Group) {
            return each.action != DmlAction.Delete;
        } else if (!(each.given instanceof User)) {
            return false;
        }
        for (String field : each.old == null ? new List<String>{ 'UserRoleId' } : GUARDED_USER_FIELDS) {
            if (Internal.getIfSet(each.staged, field) != Internal.getIfSet(each.old, field)) {
                return false;
            }
        }
        return true;
    }
}
