<PermissionSetGroup><label>Cadet</label><permissionSets>Sailor</permissionSets><mutingPermissionSets>NoSinking</mutingPermissionSets></PermissionSetGroup>
