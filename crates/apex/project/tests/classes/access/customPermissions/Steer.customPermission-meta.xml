<CustomPermission><label>Steer</label></CustomPermission>
