// What a DML statement does. A row does one of Insert, Update, Delete and Undelete, and the other statements are made
// of those. The constants are written as the platform's messages show them.
public enum DmlAction { Insert, Update, Upsert, Delete, Undelete, Merge, ConvertLead }
