// What a user may be allowed to do with an object or a field.
public enum Permission { CREATE, READ, EDIT, DELETE }
