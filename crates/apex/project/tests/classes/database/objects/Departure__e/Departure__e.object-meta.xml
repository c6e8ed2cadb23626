<CustomObject><publishBehavior>PublishAfterCommit</publishBehavior></CustomObject>
