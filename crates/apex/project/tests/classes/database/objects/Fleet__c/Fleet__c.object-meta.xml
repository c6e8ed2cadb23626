<CustomObject><sharingModel>Private</sharingModel></CustomObject>
