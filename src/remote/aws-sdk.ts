// The parts of the AWS SDK that cmbuild uses. The build bundles them into this file, so the SDK is not installed.

export {
  GetObjectCommand,
  HeadObjectCommand,
  PutObjectCommand,
  S3Client,
  S3ServiceException,
} from '@aws-sdk/client-s3';
export { Upload } from '@aws-sdk/lib-storage';
