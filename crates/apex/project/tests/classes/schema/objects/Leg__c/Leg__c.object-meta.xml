<CustomObject><label>Leg</label><sharingModel>ControlledByParent</sharingModel></CustomObject>
