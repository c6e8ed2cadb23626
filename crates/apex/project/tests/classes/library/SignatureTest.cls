// OpenSSL made the key, which guards nothing, and the signature.
@IsTest
private class SignatureTest {
    static final Blob PRIVATE_KEY = EncodingUtil.base64Decode('MIICdwIBADANBgkqhkiG9w0BAQEFAASCAmEwggJdAgEAAoGBALdtdnGBZdsvk/9tjx+FOlfwLYEJXezgwgWKkxyWMw+YT4FlTBfwr/T53V4eWJGhFHmkqfsPFl3GHYWL1vFptU0mnyZUQmGT8yZqJhXwrcsduacGz/TeTfV6716nW+InRTGtVVBtH11tpyM6+OX9SWqe3b0goCzg3G4YJBoOjIEvAgMBAAECgYBHAx3Du7DPNpA5ZxTtwwpfWSCEwDeYqTr0Ij3p50xFUVYWZj0bV5cHZGSLN3xahN4EafdUtvaVv0lWlljUhXQmjUI/LBenTKvG11o4jX1VIU1yL2maXaU/G9Dj7nXGXR1191ydVRIUqReabFCBL9eZ++NXME8tdUbqcqjfNhaaYQJBAPPxlnbAscK+K2wEVYs0Exs7LujMTimZ9DGLuaKmbRRNvtKW35p7DY4SsglzcNmptZppbZ3svZH+NmN9b7v50lMCQQDAfjdLA30prydGm1CvMXLtmik0sssTyz6U+4UPbV31ljEPbWRVseVK2kTW2C3mtqc4ON7Um1KG9sJIvJobyXI1AkEAirwi7na4oiC1YUE1xW1gUGRgUVWgPlioYGUutiogbyOoGuxjTuAc3WgUiPt2etPhzGeZR++UAKurEvoLycRSsQJANuMGYyZQhxVBbrmUrQ+9hJCDlVox26gFZTe+viJiO0ejH5ICnQjHp6tLG7OyiumkDrzwlNDhHEi6J0FX8/phzQJBAJVR+XIv0SxQuW8iOzZ0l1TB6KfoT0vYebJcHF+5gIsTJ75Ze4HJhF7b0JgESOU3/H/PabOjQgmcu88gFM4cP4A=');
    static final Blob PUBLIC_KEY = EncodingUtil.base64Decode('MIGfMA0GCSqGSIb3DQEBAQUAA4GNADCBiQKBgQC3bXZxgWXbL5P/bY8fhTpX8C2BCV3s4MIFipMcljMPmE+BZUwX8K/0+d1eHliRoRR5pKn7DxZdxh2Fi9bxabVNJp8mVEJhk/MmaiYV8K3LHbmnBs/03k31eu9ep1viJ0UxrVVQbR9dbacjOvjl/Ulqnt29IKAs4NxuGCQaDoyBLwIDAQAB');
    static final String SIGNATURE = 'Xq2Bu+hEKMdLfJHhcl7kEeUiDRMSCkv/rUrkaMz9QNkYrV6Za4gCoVqYF6c2iHV+aD8m+t/vFGnZw9oW7gxj38Mz11sbQ68S2L2hoA5sUjFsHgiJMcvxJ3l36nX/p8TrHc2hMiyqHikdA0+A6kjQ+sBNvRuTZ8p3sHLS9GxlsKY=';

    @IsTest
    static void signsAsOpenSslDoes() {
        Blob made = Crypto.sign('RSA-SHA256', Blob.valueOf('ahoy'), PRIVATE_KEY);
        Assert.areEqual(SIGNATURE, EncodingUtil.base64Encode(made));
        Assert.isTrue(Crypto.verify('rsa-sha256', Blob.valueOf('ahoy'), made, PUBLIC_KEY));
        Assert.isFalse(Crypto.verify('RSA-SHA256', Blob.valueOf('Ahoy'), made, PUBLIC_KEY));
        Assert.isFalse(Crypto.verify('RSA', Blob.valueOf('ahoy'), made, PUBLIC_KEY));
    }

    @IsTest
    static void refusesABadKey() {
        try {
            Crypto.sign('RSA', Blob.valueOf('ahoy'), PUBLIC_KEY);
            Assert.fail();
        } catch (SecurityException e) {
            Assert.areEqual('Invalid Crypto Key', e.getMessage());
        }
    }
}
