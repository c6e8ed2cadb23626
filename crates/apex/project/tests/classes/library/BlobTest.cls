@IsTest
private class BlobTest {
    @IsTest
    static void digests() {
        Blob input = Blob.valueOf('abc');
        Assert.areEqual('900150983cd24fb0d6963f7d28e17f72', EncodingUtil.convertToHex(Crypto.generateDigest('MD5', input)));
        Assert.areEqual('a9993e364706816aba3e25717850c26c9cd0d89d', EncodingUtil.convertToHex(Crypto.generateDigest('SHA1', input)));
        Assert.areEqual('ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad', EncodingUtil.convertToHex(Crypto.generateDigest('SHA-256', input)));
        Assert.areEqual('3a985da74fe225b2045c172d6bd390bd855f086e3e9d525b46bfe24511431532', EncodingUtil.convertToHex(Crypto.generateDigest('SHA3-256', input)));
        Assert.areEqual(64, Crypto.generateDigest('SHA-512', input).size());
        try {
            Crypto.generateDigest('MD9', input);
            Assert.fail();
        } catch (SecurityException e) {
            Assert.areEqual('MD9 MessageDigest not available', e.getMessage());
        }
    }

    @IsTest
    static void signsWithAKey() {
        Blob input = Blob.valueOf('abc'), key = Blob.valueOf('key');
        Blob mac = Crypto.generateMac('hmacSHA256', input, key);
        Assert.areEqual('9c196e32dc0175f86f4b1cb89289d6619de6bee699e4c378e68309ed97a1a6ab', EncodingUtil.convertToHex(mac));
        Assert.isTrue(Crypto.verifyHmac('hmacSHA256', input, key, mac));
        Assert.isFalse(Crypto.verifyHmac('hmacSHA256', key, key, mac));
    }

    @IsTest
    static void encrypts() {
        Blob clear = Blob.valueOf('abc'), key = Blob.valueOf('0123456789abcdef');
        Assert.areEqual('a0e69686d97ad28fde5a4f3d3eeb455b', EncodingUtil.convertToHex(Crypto.encrypt('AES128', key, key, clear)));
        try {
            Crypto.encrypt('AES256', key, key, clear);
            Assert.fail();
        } catch (InvalidParameterValueException e) {
            Assert.areEqual('Invalid private key. Must be 32 bytes.', e.getMessage());
        }
        key = Crypto.generateAesKey(256);
        for (String algorithm : new List<String>{ 'AES256', 'AES256-GCM' }) {
            Blob cipher = Crypto.encryptWithManagedIV(algorithm, key, clear);
            Assert.areEqual(clear, Crypto.decryptWithManagedIV(algorithm, key, cipher));
            Assert.areNotEqual(cipher, Crypto.encryptWithManagedIV(algorithm, key, clear));
        }
    }

    @IsTest
    static void holdsBytes() {
        Blob word = Blob.valueOf('café');
        Assert.areEqual(5, word.size());
        Assert.areEqual('café', word.toString());
        Assert.areEqual('Blob[5]', '' + word);
        Assert.isTrue(word == Blob.valueOf('café') && word != Blob.valueOf('CAFÉ'));
        try {
            EncodingUtil.convertFromHex('FF').toString();
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('BLOB is not a valid UTF-8 string', e.getMessage());
        }
    }

    @IsTest
    static void encodes() {
        Assert.areEqual('Y2Fmw6k=', EncodingUtil.base64Encode(Blob.valueOf('café')));
        Assert.areEqual('café', EncodingUtil.base64Decode('Y2Fm\nw6k').toString());
        Assert.areEqual('a+b%2B%C3%A9*%7E', EncodingUtil.urlEncode('a b+é*~', 'UTF-8'));
        Assert.areEqual('%E9%3F', EncodingUtil.urlEncode('é€', 'ISO-8859-1'));
        Assert.areEqual('a b+éé', EncodingUtil.urlDecode('a+b%2B%C3%A9é', 'utf-8'));
        try {
            EncodingUtil.base64Decode('a-bc');
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('Unrecognized base64 character: -', e.getMessage());
        }
        try {
            EncodingUtil.urlDecode('5%', 'UTF-8');
            Assert.fail();
        } catch (StringException e) {
            Assert.areEqual('URLDecoder: Incomplete trailing escape (%) pattern', e.getMessage());
        }
    }
}
