<CustomObject><customSettingsType>Hierarchy</customSettingsType></CustomObject>
