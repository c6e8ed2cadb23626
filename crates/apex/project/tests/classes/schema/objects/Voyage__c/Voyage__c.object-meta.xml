<CustomObject><label>Voyage</label><pluralLabel>Voyages</pluralLabel><sharingModel>Private</sharingModel><enableHistory>true</enableHistory></CustomObject>
