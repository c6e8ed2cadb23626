<StaticResource><contentType>application/json</contentType></StaticResource>
