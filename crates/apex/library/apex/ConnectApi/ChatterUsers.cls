// The platform refuses these calls in a test without SeeAllData, and code makes one to find out which kind it is in.
global class ChatterUsers {
    global static Object getFollowings(String communityId, String userId) {
        return refuse('getFollowings');
    }

    global static Object getFollowers(String communityId, String userId) {
        return refuse('getFollowers');
    }

    static Object refuse(String method) {
        if (Guard.seesAllData(Internal.backtrace())) {
            Internal.unsupported('ConnectApi.ChatterUsers.' + method);
        }
        throw new UnsupportedOperationException('ConnectApi methods are not supported in data siloed tests. Please use @IsTest(SeeAllData=true).');
    }
}
